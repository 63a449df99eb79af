def solve(text):
    return text.count(",")
