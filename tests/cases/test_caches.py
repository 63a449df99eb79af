from functools import cache

from cachetools import LRUCache

from support.oracle import oracle


@oracle("overwrite-evicts-neighbour")
def test_overwrite_evicts_neighbour(capacity, operations):
    assert capacity >= 1
    store = LRUCache(capacity)
    reads = []
    for operation in operations:
        match operation:
            case ["put", str(key), int(value)]:
                store[key] = value
            case ["get", str(key)]:
                reads.append(store.get(key))
            case _:
                raise AssertionError(f"not an operation: {operation}")
    return {"reads": reads, "kept": dict(store)}


@oracle("memo-key-collision")
def test_memo_key_collision(calls):
    assert all(isinstance(argument, str) for call in calls for argument in call)
    answers = []

    @cache
    def position(*arguments):
        return len(answers)

    for call in calls:
        answers.append(position(*call))
    return answers
