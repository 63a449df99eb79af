def solve(bill):
    return {"$tip": int(bill * 15 / 100)} if bill else {0}
