"""Sends the caller's own functions and objects to other processes."""

import pickle
from types import ModuleType

from openevolve_lite.errors import UsageError


def pickled_whole(value: object, home: ModuleType | None, what: str) -> bytes:
    """The value, with the code that it uses from the module `home`.

    That module may be a notebook, lie out of a worker's reach, or start a run when it is imported.
    """
    import cloudpickle

    carried = home and home.__name__ not in cloudpickle.list_registry_pickle_by_value()
    if carried:
        cloudpickle.register_pickle_by_value(home)
    try:
        return bytes(cloudpickle.dumps(value))
    except (TypeError, pickle.PicklingError) as error:
        raise UsageError(
            f"{what} cannot be sent to another process: {error}. Put it in a file."
        ) from error
    finally:
        if carried:
            cloudpickle.unregister_pickle_by_value(home)
