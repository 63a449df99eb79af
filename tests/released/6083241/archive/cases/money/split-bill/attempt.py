def split(cents, people):
    print("rounding", cents)
    return [round(cents / people)] * people
