"""Scores how well a passage answers a question."""


class Reranker:
    pass
