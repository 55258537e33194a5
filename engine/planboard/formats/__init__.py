"""Plan files, and the dialects that open as plans."""
