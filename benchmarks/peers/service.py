"""An application whose search takes no time, so that only ours is measured."""


def search(case):
    return list(case.ratings)
