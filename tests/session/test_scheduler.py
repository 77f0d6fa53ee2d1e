import asyncio

from infill_lsp.session.scheduler import Priority, Scheduler


class Jobs:
    def __init__(self):
        self.log, self.may_end = [], asyncio.Event()

    def __call__(self, name):
        async def job():
            self.log.append(name)
            await self.may_end.wait()
            return name

        return job


async def settle():
    for _ in range(10):
        await asyncio.sleep(0)


async def test_less_urgent_work_waits_and_equally_urgent_work_replaces():
    scheduler, jobs = Scheduler(), Jobs()
    first = scheduler.start(Priority.REQUEST, jobs("first"))
    await settle()
    second = scheduler.start(Priority.REQUEST, jobs("second"))
    edit = scheduler.start(Priority.NEXT_EDIT, jobs("edit"))
    await settle()
    assert (first.cancelled(), jobs.log) == (True, ["first", "second"])
    jobs.may_end.set()
    assert await asyncio.gather(second, edit) == ["second", "edit"]


async def test_a_prefill_gives_way_and_then_goes_on():
    scheduler, jobs = Scheduler(), Jobs()
    prefill = asyncio.create_task(scheduler.run_to_end(Priority.PREFILL, jobs("prefill")))
    await settle()
    scheduler.start(Priority.NEXT_EDIT, jobs("edit"))
    await settle()
    assert jobs.log == ["prefill", "edit"]
    jobs.may_end.set()
    assert (await prefill, jobs.log) == ("prefill", ["prefill", "edit", "prefill"])


async def test_an_interruption_ends_background_work_for_good():
    scheduler, jobs = Scheduler(), Jobs()
    scheduler.in_background(scheduler.run_to_end(Priority.PREFILL, jobs("prefill")))
    await settle()
    scheduler.interrupt()
    await settle()
    assert jobs.log == ["prefill"]
    assert len(asyncio.all_tasks()) == 1
