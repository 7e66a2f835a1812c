"""The job worker: it queues each task for the tenants that are due, and runs the queue with procrastinate."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any, LiteralString, NoReturn

import procrastinate
from procrastinate.jobs import Status
from psycopg import AsyncRawCursor

from palazzo.credentials import Credential
from palazzo.database.pool import JOB_CONNECTIONS
from palazzo.database.queries import Query, queries
from palazzo.errors import PalazzoError
from palazzo.monitoring import metrics
from palazzo.service import SUBSYSTEMS, Service
from palazzo.subsystem import Task

TASKS = {task.name: task for subsystem in SUBSYSTEMS for task in subsystem.tasks}

_QUICK, _SLOW = "default", "slow"
_CONCURRENCY = JOB_CONNECTIONS // 2
_RESTART_PAUSE = 2
_SHUTDOWN_GRACE = 3
_CANCEL_AGAIN_AFTER = _SHUTDOWN_GRACE + 2

logger = logging.getLogger(__name__)


class _Connector(procrastinate.PsycopgConnector):
    """procrastinate goes on if it cannot record a job's end, and the job would hold its lock while the worker lives."""

    def __init__(self, url: str) -> None:
        super().__init__(conninfo=url, min_size=1, max_size=3)
        self._has_failed = asyncio.Event()

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        try:
            await super().execute_query_async(query, **arguments)
        except Exception:
            self._has_failed.set()
            raise

    async def raise_on_failure(self) -> NoReturn:
        await self._has_failed.wait()
        raise ConnectionError("the job queue could not be written")


async def run_worker(service: Service) -> NoReturn:
    """Work until cancelled, starting afresh after a failure such as a database outage."""
    while True:
        try:
            await _work(service)
        except Exception:
            _heed_cancellation()
            logger.exception("The job worker stopped, and will start again")
        await asyncio.sleep(_RESTART_PAUSE)


@asynccontextmanager
async def worker_running(service: Service) -> AsyncIterator[None]:
    worker = asyncio.create_task(run_worker(service))
    try:
        yield
    finally:
        worker.cancel()
        # A job that outlasts this is redone by the next worker.
        await asyncio.wait([worker], timeout=2 * _SHUTDOWN_GRACE)


async def run_task(service: Service, task: Task, tenant: int) -> None:
    """Run a task once. A failure is recorded for the tenant's `status` and delays the next run."""
    credential = Credential.of_worker(tenant)
    try:
        async with service.caller(credential) as caller:
            await task.run(caller)
            await caller.run(queries.jobs.clear_failure, task=task.name)
    except Exception as error:
        # Other errors may quote stored text, which not every reader of `status` may see.
        cause = error.message if isinstance(error, PalazzoError) else type(error).__name__
        async with service.caller(credential) as caller:
            await caller.run(queries.jobs.record_failure, task=task.name, error=cause)
        raise


async def _work(service: Service) -> None:
    connector = _Connector(service.address.owner)
    queue = procrastinate.App(connector=connector)
    timeout = service.settings.worker_timeout
    for task in TASKS.values():
        _register(queue, service, task)
    async with queue.open_async():
        _heed_cancellation()
        await _until_one_fails(
            connector.raise_on_failure(),
            _drop_stalled_jobs(queue, timeout),
            *(_queue_when_due(queue, connector, service, task) for task in TASKS.values()),
            *(_run_queue(queue, name, timeout) for name in (_QUICK, _SLOW)),
        )


async def _until_one_fails(*loops: Coroutine[Any, Any, NoReturn]) -> None:
    """A TaskGroup cancels only once, and would wait for ever for a library that has swallowed that."""
    tasks = [asyncio.create_task(loop) for loop in loops]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        while running := [task for task in tasks if task.cancel()]:
            await asyncio.wait(running, timeout=_CANCEL_AGAIN_AFTER)
        await asyncio.gather(*tasks, return_exceptions=True)
    ended.pop().result()


async def _run_queue(queue: procrastinate.App, name: str, silence: float) -> NoReturn:
    await queue.run_worker_async(
        queues=[name],
        concurrency=_CONCURRENCY,
        delete_jobs="always",
        install_signal_handlers=False,
        shutdown_graceful_timeout=_SHUTDOWN_GRACE,
        update_heartbeat_interval=silence / 4,
        stalled_worker_timeout=silence,
    )
    # procrastinate returns, rather than raises, when it loses the database.
    raise ConnectionError("the job queue is out of reach")


def _register(queue: procrastinate.App, service: Service, task: Task) -> None:
    @queue.task(name=task.name, queue=_SLOW if task.slow else _QUICK)
    async def run(tenant: int) -> None:
        try:
            with metrics.measuring(metrics.JOBS, metrics.JOB_SECONDS, task.name):
                await run_task(service, task, tenant)
        except Exception:
            logger.exception("The task %s failed for tenant number %d", task.name, tenant)


async def _queue_when_due(
    queue: procrastinate.App, connector: procrastinate.PsycopgConnector, service: Service, task: Task
) -> NoReturn:
    async def tenants(query: Query) -> set[int]:
        arguments = query.arguments({"task": task.name, **task.due_arguments(service.settings)})
        async with connector.pool.connection() as connection, AsyncRawCursor(connection) as cursor:
            await cursor.execute(query.sql.encode(), arguments)
            return {row[0] for row in await cursor.fetchall()}

    while True:
        _heed_cancellation()
        if due := await tenants(task.due):
            for tenant in due - await tenants(queries.jobs.tenants_to_pass_over):
                await queue.configure_task(task.name, lock=f"{task.name}:{tenant}").defer_async(tenant=tenant)
        await asyncio.sleep(task.every)


async def _drop_stalled_jobs(queue: procrastinate.App, silence: float) -> NoReturn:
    """Free the locks that a dead worker's jobs hold. Their work is still due, so it is queued again."""
    while True:
        _heed_cancellation()
        for job in await queue.job_manager.get_stalled_jobs(seconds_since_heartbeat=silence):
            await queue.job_manager.finish_job(job, Status.FAILED, delete_job=True)
        await asyncio.sleep(silence / 4)


def _heed_cancellation() -> None:
    """A library's `wait_for` can swallow a cancellation, and the loop around it would then never end."""
    task = asyncio.current_task()
    if task and task.cancelling():
        raise asyncio.CancelledError
