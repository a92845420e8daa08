"""Which source a plug-in rests on, found without running it."""

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path


def names_in(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}


def affected_names(statement: ast.stmt) -> set[str]:
    """The names that a top-level statement defines, or may change."""
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {statement.name}
        case ast.Import() | ast.ImportFrom():
            return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
        case ast.Assign(value=ast.Name()):
            # A second name for an object is a way to change it.
            return names_in(statement)
        case ast.Assign():
            return set().union(*map(names_in, statement.targets))
        case ast.AnnAssign() | ast.AugAssign():
            return names_in(statement.target)
        case ast.If() if "__name__" in names_in(statement.test):
            return set()
    inner = [node for node in ast.walk(statement) if isinstance(node, ast.stmt) and node is not statement]
    return names_in(statement).union(*map(affected_names, inner))


def top_level_statements(source: bytes) -> Iterator[ast.stmt]:
    """With each imported name as a statement of its own."""
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Import):
            yield from (ast.Import([alias]) for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            yield from (ast.ImportFrom(statement.module, [alias], statement.level) for alias in statement.names)
        else:
            yield statement


def names_reached(statement: ast.stmt, statements: Sequence[ast.stmt]) -> set[str]:
    """A bare `tune()` may also change whatever that function names, and the functions that it calls."""
    names = affected_names(statement)
    if not isinstance(statement, ast.Expr | ast.For | ast.While | ast.If | ast.With | ast.Try):
        return names
    functions = [node for node in statements if isinstance(node, ast.FunctionDef)]
    while more := set().union(*(names_in(node) for node in functions if node.name in names)) - names:
        names |= more
    return names


def statements_behind(source: bytes, name: str) -> list[ast.stmt]:
    """Those that the name rests on. So another model can be added to a file without changing this one."""
    statements, needed = list(top_level_statements(source)), {name, "*"}
    reach = [(statement, names_reached(statement, statements)) for statement in statements]
    while True:
        behind = [statement for statement, names in reach if names & needed]
        if (used := set().union(*map(names_in, behind))) <= needed:
            return behind
        needed |= used


def imported_modules(statements: Sequence[ast.stmt], module: str) -> set[str]:
    found = set()
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            found.add(module if node.level else str(node.module))
    return {name.partition(".")[0] for name in found}


def local_files(statements: Sequence[ast.stmt], module: str, folder: Path) -> set[Path]:
    """The files in the folder that these statements import, directly or through each other."""
    files: set[Path] = set()
    wanted, seen = imported_modules(statements, module), set()
    while wanted:
        seen.add(name := wanted.pop())
        for file in files_of(name, folder):
            files.add(file)
            wanted |= imported_modules(ast.parse(file.read_bytes()).body, name) - seen
    return files


def files_of(name: str, folder: Path) -> list[Path]:
    if (folder / f"{name}.py").is_file():
        return [folder / f"{name}.py"]
    return list((folder / name).rglob("*.py"))
