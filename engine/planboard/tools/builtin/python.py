from ..services.sandbox import run_python
from ..traits import Others, Traits


@Traits(verbatim=("code",))
async def python(code: str, *, variables: Others) -> object:
    """Run Python in a sandbox and give its last expression, or call its main(). Any other arguments are its variables.

    Args:
        code: The code. References are not filled in here: pass them as other arguments.
    """
    return await run_python(code, variables)
