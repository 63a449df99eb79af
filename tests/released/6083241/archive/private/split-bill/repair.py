def split(cents, people):
    if people < 1:
        raise ValueError("nobody pays")
    share, left = divmod(cents, people)
    return [share + (place < left) for place in range(people)]
