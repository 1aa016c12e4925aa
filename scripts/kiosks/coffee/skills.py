"""Takes the orders of Picovoice's speech-to-intent benchmark."""

from typing import Literal

from avatar.api import skill

AMOUNTS = ("", "some ", "a bit of ", "a little bit of ", "a lot of ", "lots of ")
MILKS = ("milk", "cream", "soy milk", "skim milk", "almond milk", "whole milk")
SUGARS = ("sugar", "brown sugar", "sweetener")

Drink = Literal[
    "coffee", "americano", "cappuccino", "drip coffee", "espresso", "house coffee", "iced coffee",
    "iced mocha", "latte", "mocha",
]  # fmt: skip
Size = Literal[
    "small", "medium", "large", "eight ounce", "twelve ounce", "sixteen ounce", "twenty ounce"
]
Roast = Literal["light roast", "medium roast", "dark roast"]
Shots = Literal["single shot", "double shot", "triple shot"]
Milk = Literal[tuple(amount + milk for milk in MILKS for amount in AMOUNTS)]
Sugar = Literal[tuple(amount + sugar for sugar in SUGARS for amount in AMOUNTS)]


@skill(
    examples=[
        "Can I get a large latte with soy milk?",
        "I'd like a dark roast coffee",
        "Make me a double shot espresso",
        "Give me a twelve ounce iced mocha with some sugar",
        "I want a small cappuccino",
        "Brew a medium roast drip coffee with cream",
        "May I have an americano?",
        "Can I have a house coffee with a lot of milk and sweetener?",
    ]
)
def order(
    drink: Drink,
    size: Size | None = None,
    roast: Roast | None = None,
    shots: Shots | None = None,
    milk: Milk | None = None,
    sugar: Sugar | None = None,
) -> str:
    """Orders a drink."""
    slots = (drink, size, roast, shots, milk, sugar)
    return f"Ordered: {', '.join(filter(None, slots))}."
