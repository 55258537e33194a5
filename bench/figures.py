"""How the benchmarks print."""

from collections.abc import Mapping, Sequence


def print_table(title: str, columns: Sequence[str], rows: Mapping[str, Sequence[float]], form: str) -> None:
    print(f"\n{title:44}" + "".join(f"{column:>14}" for column in columns))
    for name, figures in rows.items():
        print(f"  {name:42}" + "".join(f"{form.format(figure):>14}" for figure in figures), flush=True)


def verdict(what: str, figure: float, target: float, *, at_least: bool = False) -> None:
    met, bound = (figure >= target, "at least") if at_least else (figure <= target, "at most")
    print(f"  {'met' if met else 'MISSED'}: {what} is {figure:.3g}, against {bound} {target:g}", flush=True)
