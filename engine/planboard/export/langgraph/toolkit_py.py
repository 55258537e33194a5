"""The source of the module that says which tools and services an export has."""

from .literals import formatted
from .survey import Survey
from .workspace_files import TABLE_OF

_TESTS = {"judge": ("tools.services.prompts", "judge"), "python": ("tools.services.sandbox", "passes")}
_SOURCES = {
    "workspace": ("files", "tools.custom.files", "DirectFiles"),
    "mcp": ("servers", "tools.custom.mcp_servers", "McpServers"),
}


def write_toolkit(survey: Survey) -> str:
    imported: dict[str, str] = {}

    def use(module: str, name: str) -> str:
        imported[module] = name
        return name

    origins = {tool.origin for tool in survey.tools.values()}
    used = sorted({TABLE_OF[name] for name in (*survey.built_ins, *origins) if name in TABLE_OF})
    tables = [use(f"store.tables.{name}", f"{name.title()}Tables") for name in used]
    built_ins = [use(f"tools.builtin.{name}", name) for name in sorted(survey.built_ins)]
    arguments = [f"{use('store.workspace', 'Workspace')}(Path(__file__).resolve().parent)", "Tables"]
    arguments.append(f"[{', '.join(built_ins)}]")
    if tests := [f"{key!r}: {use(*_TESTS[key])}" for key in _TESTS if key in survey.tests]:
        arguments.append(f"tests={{{', '.join(tests)}}}")
    arguments += [f"{key}={use(*source)}" for origin, (key, *source) in _SOURCES.items() if origin in origins]
    body = f"""class Tables({", ".join(tables) or use("store.tables.common", "CommonTables")}):
    \"\"\"What planboard.toml may hold.\"\"\"

toolkit = {use("tools.toolkit", "Toolkit")}({", ".join(arguments)})
"""
    imports = "".join(f"from {survey.package}.{module} import {name}\n" for module, name in sorted(imported.items()))
    return formatted(f'"""The tools that the steps call."""\n\nfrom pathlib import Path\n\n{imports}\n{body}')
