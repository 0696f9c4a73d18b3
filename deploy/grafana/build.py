"""Write `dashboards/` from `panels.toml`, through Grafana's own SDK."""

import json
import tomllib
from itertools import count
from pathlib import Path
from typing import Any

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import common as styles
from grafana_foundation_sdk.models import dashboard as models

HERE = Path(__file__).parent
SOURCE = styles.DataSourceRef(type_val="prometheus", uid="${datasource}")
GRID_WIDTH = 24


def _number(limit: float) -> stat.Panel:
    # Grafana takes a step's colour at its value, and we want it only past the limit.
    steps = [models.Threshold(color="green"), models.Threshold(value=limit + 1e-6, color="red")]
    return (
        stat.Panel()
        .height(4)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .thresholds(dashboard.ThresholdsConfig().mode(models.ThresholdsMode.ABSOLUTE).steps(steps))
    )


def _graph(stacked: bool) -> timeseries.Panel:
    stacking = styles.StackingMode.NORMAL if stacked else styles.StackingMode.NONE
    return (
        timeseries.Panel()
        .height(8)
        .axis_soft_min(0)
        .fill_opacity(40 if stacked else 5)
        .stacking(common.StackingConfig().mode(stacking))
        .legend(common.VizLegendOptions().show_legend(True))
        .tooltip(common.VizTooltipOptions().mode(styles.TooltipDisplayMode.MULTI))
    )


def _panel(spec: dict[str, Any]) -> stat.Panel | timeseries.Panel:
    panel = _number(spec["alarm_above"]) if "alarm_above" in spec else _graph("stacked" in spec)
    panel.title(spec["title"]).description(spec["about"]).unit(spec.get("unit", "short"))
    for letter, (legend, query) in zip("ABCDEFGH", spec["queries"].items(), strict=False):
        expression = query.replace("JOB", 'job="$job"').replace("RATE", "$__rate_interval")
        panel.with_target(
            prometheus.Dataquery().ref_id(letter).expr(expression).legend_format(legend)
        )
    return panel.datasource(SOURCE)


def _dashboard(name: str, spec: dict[str, Any]) -> dashboard.Dashboard:
    workers = (
        dashboard.QueryVariable("job")
        .label("Workers")
        .datasource(SOURCE)
        .query("label_values(feedwarden_decisions_total, job)")
        .sort(models.VariableSort.ALPHABETICAL_ASC)
        .refresh(models.VariableRefresh.ON_TIME_RANGE_CHANGED)
    )
    others = dashboard.DashboardLink("Feedwarden").type(models.DashboardLinkType.DASHBOARDS)
    board = (
        dashboard.Dashboard(spec["title"])
        .uid(f"feedwarden-{name}")
        .tags(["feedwarden"])
        .time("now-3h", "now")
        .refresh("30s")
        .tooltip(models.DashboardCursorSync.CROSSHAIR)
        .link(others.tags(["feedwarden"]).keep_time(True).include_vars(True))
        .with_variable(
            dashboard.DatasourceVariable("datasource").label("Source").type("prometheus")
        )
        .with_variable(workers)
    )
    ids = count(1)
    for title, panels in spec["rows"].items():
        board.with_row(dashboard.Row(title).id(next(ids)))
        for panel in panels:
            board.with_panel(_panel(panel).id(next(ids)).span(GRID_WIDTH // len(panels)))
    return board


def dashboards() -> dict[Path, str]:
    return {
        HERE / "dashboards" / f"{name}.json": json.dumps(
            _dashboard(name, spec).build(), cls=JSONEncoder, indent=1
        )
        + "\n"
        for name, spec in tomllib.loads((HERE / "panels.toml").read_text("utf-8")).items()
    }


if __name__ == "__main__":
    for path, content in dashboards().items():
        path.write_text(content)
