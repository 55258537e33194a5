"""The tools of the letter case example. Each public function in this folder is a tool."""


def detect_upper(original: str) -> str:
    """Sort a text's letters by case, as UP=<capitals>|LO=<small letters>|UC=<count of capitals>|LEN=<length>."""
    capitals = "".join(filter(str.isupper, original))
    small = "".join(filter(str.islower, original))
    return f"UP={capitals}|LO={small}|UC={len(capitals)}|LEN={len(original)}"


def majority_check(meta: str, original: str) -> str:
    """Give the text in lower case if under half of it is capitals, else 进入第二步 ("go to step two")."""
    fields = _fields(meta)
    return original.lower() if 2 * int(fields["UC"]) < int(fields["LEN"]) else "进入第二步"


def compare_and_pick(meta: str) -> str:
    """Give the capitals if they outnumber the small letters, else the small letters."""
    fields = _fields(meta)
    return fields["UP"] if len(fields["UP"]) > len(fields["LO"]) else fields["LO"]


def _fields(meta: str) -> dict[str, str]:
    return dict(field.split("=") for field in meta.split("|"))
