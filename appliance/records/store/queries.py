"""One statement, as a transaction of its own."""

from typing import Any

import apsw

from appliance.records.store.database import Database


async def rows(database: Database, statement: str, *values: "apsw.SQLiteValue") -> list[Any]:
    return await database.run(lambda db: db.execute(statement, values).fetchall())
