"""The worker starts again, and stops, even when a library swallows a cancellation."""

import asyncio
from contextlib import suppress

import procrastinate

from palazzo.jobs import worker


def test_a_queue_that_swallows_its_cancellation_keeps_the_worker_neither_from_restarting_nor_from_stopping(
    service, monkeypatch
):
    monkeypatch.setattr(worker, "_CANCEL_AGAIN_AFTER", 0.05)
    monkeypatch.setattr(worker, "_RESTART_PAUSE", 0)
    starts, restarted = [], asyncio.Event()

    async def run_queue(app, queues, **options):
        starts.append(queues)
        if len(starts) == 2:
            raise ConnectionError("the database went away")
        if len(starts) == 4:
            restarted.set()
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(60)
        await asyncio.sleep(60)

    async def restart_and_stop():
        running = asyncio.create_task(worker.run_worker(service.core))
        try:
            await asyncio.wait_for(restarted.wait(), 30)
        finally:
            running.cancel()
            await asyncio.wait([running], timeout=30)
        return running.cancelled()

    monkeypatch.setattr(procrastinate.App, "run_worker_async", run_queue)
    assert service.run(restart_and_stop())
    assert len(starts) == 4
