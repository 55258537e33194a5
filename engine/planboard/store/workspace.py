"""Where a workspace is, and what lies in it."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..plan.errors import StorageError

SETTINGS_FILE = "planboard.toml"
_NEW_FILES = {
    SETTINGS_FILE: "# Planboard's settings. The Settings page edits this file; keys go in .env.\n",
    ".gitignore": ".env\n.planboard/\n__pycache__/\n",
}


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def open(cls, folder: str | os.PathLike[str] | None = None) -> "Workspace":
        """That folder, else $PLANBOARD_WORKSPACE, else the current one if it is a workspace, else ~/planboard.

        What is missing is made.
        """
        here = Path.cwd() if Path(SETTINGS_FILE).is_file() else None
        chosen = folder or os.environ.get("PLANBOARD_WORKSPACE") or here or "~/planboard"
        workspace = cls(Path(os.path.expanduser(chosen)).resolve())
        try:
            for each in (workspace.plans, workspace.tools, workspace.docs):
                each.mkdir(parents=True, exist_ok=True)
            workspace.state.mkdir(mode=0o700, exist_ok=True)
            workspace.keep_private()
            for name, text in _NEW_FILES.items():
                if not (workspace.root / name).exists():
                    (workspace.root / name).write_text(text, encoding="utf-8")
            if not (ignore := workspace.state / ".gitignore").exists():
                ignore.write_text("*\n", encoding="utf-8")
        except OSError as error:
            raise StorageError(f"{workspace.root} cannot be used as a workspace: {error.strerror}.") from error
        return workspace

    def keep_private(self) -> None:
        """Close the runs and the keys to other accounts. A closed folder covers all that is in it."""
        for path in (self.state, self.env_file):
            with suppress(OSError):  # it is missing, or is another account's, who has chosen to share it
                if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
                    path.chmod(mode & ~0o077)

    @property
    def settings_file(self) -> Path:
        return self.root / SETTINGS_FILE

    @property
    def env_file(self) -> Path:
        return self.root / ".env"

    @property
    def plans(self) -> Path:
        return self.root / "plans"

    @property
    def tools(self) -> Path:
        return self.root / "tools"

    @property
    def docs(self) -> Path:
        return self.root / "docs"

    @property
    def state(self) -> Path:
        """Runs and versions."""
        return self.root / ".planboard"
