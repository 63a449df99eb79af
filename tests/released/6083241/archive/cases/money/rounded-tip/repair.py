def solve(bill):
    return {"$tip": bill * 15 / 100}
