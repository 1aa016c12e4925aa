"""The words that each language needs to read figures and signs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    code: str
    months: str
    weekdays: str
    currencies: dict[str, tuple[str, str, str]]  # One of it, several, and its hundredths.
    units: dict[str, tuple[str, str]]  # One of it, and several.
    signs: dict[str, str]  # In addresses of web sites and mail.
    to: str  # In a range.
    about: str
    number: str  # For "No. 5" and "#5".
    titles: dict[str, str]  # Their dot never ends a sentence.
    abbreviations: dict[str, str]  # Theirs may.


ENGLISH = Language(
    code="en",
    months="January February March April May June July August September October November December",
    weekdays="Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    currencies={
        "€": ("1 euro", "euros", "cents"),
        "$": ("1 dollar", "dollars", "cents"),
        "£": ("1 pound", "pounds", "pence"),
        "¥": ("1 yen", "yen", "sen"),
        "CHF": ("1 franc", "francs", "centimes"),
    },
    units={
        "km": ("1 kilometre", "kilometres"),
        "km/h": ("1 kilometre an hour", "kilometres an hour"),
        "m": ("1 metre", "metres"),
        "m²": ("1 square metre", "square metres"),
        "cm": ("1 centimetre", "centimetres"),
        "mm": ("1 millimetre", "millimetres"),
        "ft": ("1 foot", "feet"),
        "kg": ("1 kilogram", "kilograms"),
        "min": ("1 minute", "minutes"),
        "mins": ("1 minute", "minutes"),
        "h": ("1 hour", "hours"),
        "hrs": ("1 hour", "hours"),
        "°C": ("1 degree Celsius", "degrees Celsius"),
        "°F": ("1 degree Fahrenheit", "degrees Fahrenheit"),
    },
    signs={".": "dot", "/": "slash", "-": "dash", "_": "underscore", "@": "at"},
    to="to",
    about="about",
    number="number",
    titles={
        "Mr.": "Mister",
        "Mrs.": "Missus",
        "Ms.": "Miz",
        "Dr.": "Doctor",
        "Prof.": "Professor",
        "Mt.": "Mount",
        "e.g.": "for example",
        "i.e.": "that is",
        "vs.": "versus",
        "approx.": "about",
        "ca.": "about",
        "incl.": "including",
        "ext.": "extension",
        "Tel.": "telephone",
    },
    abbreviations={"etc.": "et cetera", "Ave.": "Avenue", "Rd.": "Road", "Jr.": "Junior"},
)

FRENCH = Language(
    code="fr",
    months="janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    weekdays="lundi mardi mercredi jeudi vendredi samedi dimanche",
    currencies={
        "€": ("un euro", "euros", "centimes"),
        "$": ("un dollar", "dollars", "cents"),
        "£": ("une livre", "livres", "pence"),
        "¥": ("un yen", "yens", "sens"),
        "CHF": ("un franc", "francs", "centimes"),
    },
    units={
        "km": ("un kilomètre", "kilomètres"),
        "m": ("un mètre", "mètres"),
        "m²": ("un mètre carré", "mètres carrés"),
        "cm": ("un centimètre", "centimètres"),
        "kg": ("un kilo", "kilos"),
        "min": ("une minute", "minutes"),
        "°C": ("un degré", "degrés"),
    },
    signs={".": "point", "/": "slash", "-": "tiret", "_": "tiret bas", "@": "arobase"},
    to="à",
    about="environ",
    number="numéro",
    titles={"M.": "Monsieur", "Mme": "Madame", "Dr": "Docteur", "env.": "environ"},
    abbreviations={"etc.": "et cetera", "av. J.-C.": "avant Jésus-Christ"},
)

GERMAN = Language(
    code="de",
    months="Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    weekdays="Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag",
    currencies={
        "€": ("ein Euro", "Euro", "Cent"),
        "$": ("ein Dollar", "Dollar", "Cent"),
        "£": ("ein Pfund", "Pfund", "Pence"),
        "¥": ("ein Yen", "Yen", "Sen"),
        "CHF": ("ein Franken", "Franken", "Rappen"),
    },
    units={
        "km": ("ein Kilometer", "Kilometer"),
        "m": ("ein Meter", "Meter"),
        "m²": ("ein Quadratmeter", "Quadratmeter"),
        "cm": ("ein Zentimeter", "Zentimeter"),
        "kg": ("ein Kilo", "Kilo"),
        "min": ("eine Minute", "Minuten"),
        "°C": ("ein Grad", "Grad"),
    },
    signs={".": "Punkt", "/": "Schrägstrich", "-": "minus", "_": "Unterstrich", "@": "ät"},
    to="bis",
    about="etwa",
    number="Nummer",
    titles={
        "Dr.": "Doktor",
        "Prof.": "Professor",
        "St.": "Sankt",
        "z. B.": "zum Beispiel",
        "z.B.": "zum Beispiel",
        "d. h.": "das heißt",
        "bzw.": "beziehungsweise",
        "ca.": "circa",
        "inkl.": "inklusive",
        "Tel.": "Telefon",
    },
    abbreviations={"usw.": "und so weiter", "Str.": "Straße", "v. Chr.": "vor Christus"},
)

SPANISH = Language(
    code="es",
    months="enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre"
    " diciembre",
    weekdays="lunes martes miércoles jueves viernes sábado domingo",
    currencies={
        "€": ("un euro", "euros", "céntimos"),
        "$": ("un dólar", "dólares", "centavos"),
        "£": ("una libra", "libras", "peniques"),
        "¥": ("un yen", "yenes", "senes"),
        "CHF": ("un franco", "francos", "céntimos"),
    },
    units={
        "km": ("un kilómetro", "kilómetros"),
        "m": ("un metro", "metros"),
        "m²": ("un metro cuadrado", "metros cuadrados"),
        "cm": ("un centímetro", "centímetros"),
        "kg": ("un kilo", "kilos"),
        "min": ("un minuto", "minutos"),
        "h": ("una hora", "horas"),
        "°C": ("un grado", "grados"),
    },
    signs={".": "punto", "/": "barra", "-": "guion", "_": "guion bajo", "@": "arroba"},
    to="a",
    about="unos",
    number="número",
    titles={"Sr.": "señor", "Sra.": "señora", "Dr.": "doctor", "p. ej.": "por ejemplo"},
    abbreviations={"etc.": "etcétera", "a. C.": "antes de Cristo"},
)

LANGUAGES = {language.code: language for language in (ENGLISH, FRENCH, GERMAN, SPANISH)}
