def solve(text):
    return text.upper()
