"""Where progress is shown: standard error, which leaves standard output to decisions."""

from rich.console import Console

console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
