def solve(text):
    count, at = 0, text.find(",")
    while at >= 0:
        count, at = count + 1, text.find(",", at)
    return count
