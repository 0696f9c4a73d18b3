"""The demo's live view: decisions, alerts, throughput and latency."""

import time
from collections import Counter, deque
from statistics import quantiles

from rich.console import Console, ConsoleOptions, RenderResult
from rich.panel import Panel
from rich.table import Column, Table
from rich.text import Text

from feedwarden.events.alert import Alert
from feedwarden.events.dead_letter import DeadLetter
from feedwarden.events.decision import Decision
from feedwarden.terminal.decisions import ACTION_STYLES, decision_row, decision_table, plain

_ALERT_ROWS = 5
_FRAME_ROWS = 10


class Screen:
    def __init__(self, footer: str) -> None:
        self._footer = footer
        self._started = self._last = time.monotonic()
        self._counts: Counter[str] = Counter()
        self._latencies: deque[float] = deque(maxlen=2000)
        self._recent: deque[tuple[Decision | DeadLetter, str]] = deque(maxlen=100)
        self._alerts: dict[str, Alert] = {}

    def add_outcome(self, outcome: Decision | DeadLetter, text: str, seconds: float | None) -> None:
        self._last = time.monotonic()
        self._counts[outcome.action if isinstance(outcome, Decision) else "dead_letter"] += 1
        self._recent.append((outcome, text))
        if seconds is not None:
            self._latencies.append(seconds)

    def add_alert(self, alert: Alert) -> None:
        self._alerts.pop(alert.group, None)
        self._alerts[alert.group] = alert
        if len(self._alerts) > _ALERT_ROWS:
            del self._alerts[next(iter(self._alerts))]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        room = max(3, console.height - _ALERT_ROWS - _FRAME_ROWS)
        rows = [_row(*each) for each in list(self._recent)[-room:]]
        yield Panel(decision_table(rows), title="Decisions", title_align="left", border_style="dim")
        yield Panel(self._alert_table(), title="Alerts", title_align="left", border_style="red")
        yield Text("   ").join(
            Text(f"{self._counts[action]:,} {action}", style)
            for action, style in ACTION_STYLES.items()
        )
        yield Text(self._speed())
        yield Text(self._footer, "dim")

    def _alert_table(self) -> Table:
        columns = (Column(no_wrap=True), Column(no_wrap=True), Column(ratio=1, no_wrap=True))
        table = Table.grid(*columns, padding=(0, 2), expand=True)
        for alert in self._alerts.values():
            posts = f"{alert.count} posts" if alert.count > 1 else "1 post"
            table.add_row(Text(alert.rule, "bold"), Text(posts), plain(alert.passage))
        return table

    def _speed(self) -> str:
        total = self._counts.total()
        speed = f"{total:,} posts at {total / max(self._last - self._started, 1e-3):,.1f} a second"
        if len(self._latencies) < 2:
            return speed
        cuts = quantiles(self._latencies, n=100, method="inclusive")
        return f"{speed}; latency p50 {cuts[49] * 1000:,.0f} ms, p99 {cuts[98] * 1000:,.0f} ms"


def _row(outcome: Decision | DeadLetter, text: str) -> list[Text]:
    if isinstance(outcome, Decision):
        return decision_row(outcome, outcome.text or text)
    action = Text("dead_letter", ACTION_STYLES["dead_letter"])
    cause = Text(outcome.cause)
    return [plain(outcome.post_id or ""), Text(), action, Text(), cause, plain(outcome.detail)]
