"""Tables of a corpus, comparisons of two sets of rules, and scores against labels."""
