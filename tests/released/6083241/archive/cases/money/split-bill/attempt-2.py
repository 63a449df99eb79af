def split(cents, people):
    share, left = divmod(cents, people)
    return [share + left] + [share] * (people - 1)
