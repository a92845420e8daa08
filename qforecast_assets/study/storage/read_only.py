"""Telling a query that only reads from any other. A read-only database is not enough: COPY still writes files."""

import re
from itertools import pairwise

import duckdb

from qforecast_assets.common.errors import QforecastError

EXPLAIN = re.compile(r"^explain (analy[sz]e )?(\( (analy[sz]e|format) [^)]*\) )?")
QUERY = re.compile(r"(\( )*(select|from|with|values|table|show|desc|describe|summarize|(un)?pivot|pivot_\w+)\b")
WRITE_IN_CTE = re.compile(r"\b(?:as|materialized) \( (copy|insert|update|delete) ")
# Other table functions change settings, write logs, or run SQL that is given as a string.
READING_FUNCTION = re.compile(
    r"(read|parquet|duckdb|pragma|histogram|repeat|icu|pg|test)(_\w+)?"
    r"|range|generate_series|unnest|glob|json_each|json_tree|sniff_csv|summary|query_table"
)


def tokens_of(sql: str) -> list[str]:
    """In lower case, without comments or quotes. Quoted text that is more than a name becomes `?`."""
    text, tokens = sql.encode(), []
    for (start, kind), (end, _) in pairwise([*duckdb.tokenize(sql), (len(text), None)]):
        if kind != duckdb.token_type.comment:
            token = text[start:end].decode().strip().lower()
            tokens.append(token.strip("\"'") if re.fullmatch(r"[\"']?\w+[\"']?|[();]", token) else "?")
    return tokens


def beyond_reading(connection: duckdb.DuckDBPyConnection, sql: str) -> str | None:
    """What in the SQL does more than read, if anything."""
    statements = connection.extract_statements(sql)
    if len(statements) != 1:
        return f"{len(statements)} statements"
    tokens = [token for token in tokens_of(sql) if token != ";"]
    words = EXPLAIN.sub("", " ".join(tokens))
    if not QUERY.match(words):
        return words.partition(" ")[0].upper()
    if statements[0].type.name not in ("SELECT", "MULTI", "EXPLAIN"):
        return statements[0].type.name
    if write := WRITE_IN_CTE.search(words):
        return write[1].upper()
    called = {name for name, following in pairwise(tokens) if following == "(" and not READING_FUNCTION.fullmatch(name)}
    functions = "SELECT min(function_name) FROM duckdb_functions() WHERE function_type = 'table' AND function_name IN ?"
    name = connection.execute(functions, [sorted(called)]).fetchall()[0][0] if called else None
    return f"{name}()" if name else None


def require_reading(connection: duckdb.DuckDBPyConnection, sql: str) -> None:
    if found := beyond_reading(connection, sql):
        raise QforecastError(
            f"`sql` runs one query that only reads, not {found}. To save rows, redirect the output of --format csv; "
            "for a database that you can change, use `export NAME.duckdb`."
        )
