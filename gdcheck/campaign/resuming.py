"""Which saved run `--resume` continues, and whether its results still come from the code that the user has."""

import contextlib
from dataclasses import dataclass, replace
from typing import Any

from gdcheck.campaign.dependencies import in_words
from gdcheck.campaign.plan import Plan
from gdcheck.campaign.progress import Progress
from gdcheck.campaign.store import Store
from gdcheck.errors import InputError


@dataclass
class SavedRun:
    store: Store
    run: str
    plan: Plan
    progress: dict[str, Progress]
    seconds: float
    change: str | None  # what has changed since, so that it cannot go on


def find_saved_run(plan: Plan, store: Store) -> SavedRun:
    """Of the runs that this command could have started: an unfinished one, and of those the furthest."""
    saved_plans = {store: store.saved_plan()}
    for earlier in store.earlier_runs():
        with contextlib.suppress(InputError):
            saved_plans[earlier] = earlier.saved_plan()
    differences = {each: plan.difference_from(saved) for each, saved in saved_plans.items() if saved}
    if not differences:
        raise InputError(f"--resume: no run is saved in {store.folder}; drop --resume to start one, or check --out")
    if all(differences.values()):
        difference = next(iter(differences.values()))
        raise InputError(f"--resume: the saved run differs in its {difference}; repeat its command, or drop --resume")

    def rank(saved: dict[str, Any], run: SavedRun) -> tuple[Any, ...]:
        unfinished, same_words = not run.store.is_finished(), saved.get("asked") == plan.asked
        return unfinished and same_words and not run.change, same_words, unfinished, not run.change, run.seconds

    runs = [(saved, _read(plan, each, saved)) for each, saved in saved_plans.items() if saved and not differences[each]]
    best = max(runs, key=lambda pair: rank(*pair))[1]
    if best.change:
        raise InputError(f"--resume: {best.change} has changed since the saved run; drop --resume to start afresh")
    return best


def _read(plan: Plan, store: Store, saved: dict[str, Any]) -> SavedRun:
    now = plan.to_json()
    try:
        plan = replace(plan, seed=saved["seed"], cases=saved["cases"], seconds=saved["time"], asked=saved.get("asked"))
        run = SavedRun(
            store, saved["run"], plan, {}, 0.0, None if saved.get("code") == now["code"] else "gdcheck itself"
        )
        for task in () if run.change else plan.tasks:
            if (found := store.saved_progress(task.id)) and found["run"] == run.run:
                progress = run.progress[task.id] = Progress.from_json(found["progress"])
                run.seconds = max(run.seconds, found["seconds"])
                changed = (
                    name for name, digest in progress.dependencies.items() if task.current_digest(name) != digest
                )
                run.change = run.change or next(map(in_words, changed), None)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"--resume: the run that is saved in {store.folder} is damaged: {error}") from None
    edited = (f"the code of {name}" for name, identity in now["claims"].items() if saved["claims"][name] != identity)
    run.change = run.change or next(edited, None)
    return run
