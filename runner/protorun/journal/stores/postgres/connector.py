"""procrastinate on the store's connection.

Its own connector stops the worker when the server restarts. This one waits, as the store does.
"""

from typing import Any

from procrastinate import sql
from procrastinate.connector import BaseAsyncConnector, BaseConnector

from protorun.journal.stores.postgres.database import Database, UnreachableError

# The job may be gone: taken back, or finished by this very statement before its answer was lost.
_FINISH_IF_THERE = """
    SELECT procrastinate_finish_job_v1(id, %(status)s, %(delete_job)s)
    FROM procrastinate_jobs WHERE id = %(job_id)s AND status = 'doing' FOR UPDATE
"""


class SharedConnector(BaseAsyncConnector):
    def __init__(self, database: Database) -> None:
        self._database = database

    def get_sync_connector(self) -> BaseConnector:
        return self

    async def open_async(self, pool: Any = None) -> None:
        """The database connects when it is first asked."""

    async def close_async(self) -> None:
        """The connection is the store's."""

    async def execute_query_async(self, query: str, **arguments: Any) -> None:
        is_finish = query == sql.queries["finish_job"]
        await self.execute_query_all_async(_FINISH_IF_THERE if is_finish else query, **arguments)

    async def execute_query_one_async(self, query: str, **arguments: Any) -> dict[str, Any]:
        return self._database.query(query, **arguments)[0]

    async def execute_query_all_async(self, query: str, **arguments: Any) -> list[dict[str, Any]]:
        try:
            return self._database.query(query, **arguments)
        except UnreachableError:
            # Only a worker that was told to leave at once gives up. The others tidy up after it.
            return []
