from html.parser import HTMLParser

from feedwarden.policy.reading import load_policy
from feedwarden_training.reports.page import render
from feedwarden_training.reports.proposal import Goal
from feedwarden_training.reports.report import build_report
from tests.fixtures.cases import case, decision

MARKUP = '</div>"><script>alert(1)</script><a href="//a.example" onclick=x>{{ 7 * 7 }}'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)


def report_on(cases, name="a.csv", faults=()):
    return build_report(name, cases, list(faults), load_policy(), Goal(0.9, 100), None)


def test_users_text_stays_text_and_the_page_loads_nothing():
    wrong = case(True, 0.1, decision(0.9, action="alert"), MARKUP, post_id=MARKUP)
    page = Page(render(report_on([wrong, case(False, 0.2, decision(0.2))], MARKUP, [MARKUP])))
    assert page.texts.count(MARKUP) == 4
    assert not page.tags & {"script", "link", "iframe"}
    assert not [name for name, _ in page.attributes if name.startswith("on") or name == "src"]
    assert all(value.startswith("#") for name, value in page.attributes if name == "href")


def test_a_candidates_changes_are_counted_by_move_and_by_label():
    allowed, alerted = decision(0.1), decision(0.9, action="alert")
    cases = [
        *[case(True, 0.9, allowed, action="alert")] * 2,
        case(False, 0.9, allowed, action="alert"),
        case(False, 0.1, alerted),
        case(False, 0.1, allowed),
    ]
    changes = report_on(cases).changes
    assert [(each.before, each.after, each.abusive, each.harmless) for each in changes.moves] == [
        ("allow", "alert", 2, 1),
        ("alert", "allow", 0, 1),
    ]
    assert (changes.labels["hate"].corrected, changes.labels["hate"].broken) == (3, 1)


def test_one_post_with_no_scores_still_makes_a_page():
    html = render(report_on([case(True, 0, labelled=False, scores={}, action="not_assessed")]))
    assert "Needs posts of two labels" in html
    assert "nan" not in Page(html).texts
