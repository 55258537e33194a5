from tests.tools.conftest import (  # noqa: F401
    add_settings,
    call,
    context,
    dead_port,
    failure,
    loopback_only,
    short_pauses,
    toolbox,
)
