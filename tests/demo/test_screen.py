import io

from msgspec.structs import replace
from rich.console import Console

from feedwarden import DeadLetter
from feedwarden.demo.screen import Screen
from tests.fixtures.rulings import POST, ruling


def test_it_shows_outcomes_and_alerts_with_a_posts_markup_and_escapes_as_text():
    post = replace(POST, text="[bold]x[/]\x1b[2J\u202e")
    screen, decided = Screen("footer"), ruling(1.0, post)
    screen.add_outcome(decided.decision, post.text, 0.02)
    screen.add_outcome(DeadLetter(post_id="q", cause="too_large", detail=""), "", 0.04)
    screen.add_alert(replace(decided.alerts[0][1], count=3))
    Console(file=(output := io.StringIO()), width=120).print(screen)
    shown = output.getvalue()
    assert shown.count("[bold]x[/]") == 2
    assert not set(shown) & set("\x1b\u202e")
    assert all(each in shown for each in ("3 posts", "1 alert", "1 dead_letter", "p50 30 ms"))
