"""The commands that may reach TeX from a user's text. LaTeX, amsmath and amssymb define them all."""


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


DELIMITERS = frozenset("()[]|/.<>") | _commands(
    "{ } | vert Vert lvert rvert lVert rVert langle rangle lceil rceil lfloor rfloor lbrace rbrace backslash"
)
OPERATORS = _commands(
    "sum prod coprod int iint iiint oint bigcap bigcup bigoplus bigotimes bigvee bigwedge lim liminf limsup max min sup"
    " inf det gcd Pr arg arccos arcsin arctan cos cosh cot coth csc deg dim exp hom ker lg ln log sec sin sinh tan tanh"
)
SYMBOLS = (DELIMITERS | OPERATORS | {"\\ "}) | _commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi varpi rho"
    " varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi"
    " Omega aleph ell hbar imath jmath wp Re Im partial nabla infty prime emptyset varnothing forall exists nexists neg"
    " lnot top bot angle triangle square Box blacksquare dagger ddagger flat sharp natural complement surd checkmark"
    " clubsuit diamondsuit heartsuit spadesuit dots ldots cdots vdots ddots colon pm mp times div cdot ast star circ"
    " bullet diamond cap cup sqcup sqcap uplus vee wedge lor land setminus smallsetminus oplus ominus otimes odot bmod"
    " le leq ge geq leqslant geqslant leqq geqq ne neq not ll gg lesssim gtrsim lessgtr nleq ngeq nless ngtr sim simeq"
    " approx asymp cong equiv doteq triangleq propto prec preceq succ succeq preccurlyeq succcurlyeq precsim succsim in"
    " notin ni subset subseteq subsetneq supset supseteq supsetneq nsubseteq mid nmid parallel perp vdash models to"
    " gets mapsto longmapsto rightarrow leftarrow leftrightarrow Rightarrow Leftarrow Leftrightarrow longrightarrow"
    " longleftarrow longleftrightarrow Longrightarrow Longleftarrow Longleftrightarrow implies impliedby iff uparrow"
    " downarrow nearrow searrow nrightarrow nRightarrow hookrightarrow rightharpoonup rightrightarrows therefore"
    " because intercal quad qquad , : ; ! % # $ & _ displaystyle textstyle scriptstyle"
)
ACCENTS = _commands("hat widehat tilde widetilde bar vec dot ddot dddot ddddot check breve acute grave mathring")
OPERANDS = dict.fromkeys(_commands("frac dfrac tfrac binom dbinom tbinom overset underset stackrel"), 2)
OPERANDS |= dict.fromkeys(
    ACCENTS
    | _commands(
        "sqrt overline underline overbrace underbrace overrightarrow xrightarrow xleftarrow pmod phantom mathrm mathbf"
        " mathit mathsf mathtt mathcal mathbb mathfrak boldsymbol mathop mathrel mathbin operatorname operatorname*"
    ),
    1,
)
SIZES = _commands(" ".join(size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")))
WORDS = _commands("text textrm textit textbf texttt textnormal mbox")
COLUMNS = {"cases": 2, "gathered": 1, "aligned": 10} | {f"{side}matrix": 10 for side in ("", "p", "b", "B", "v", "V")}

# Outside formulas. The second kind is missing from LaTeX's default font encoding.
LETTERS = _commands(
    "' ` ^ \" ~ = . u v H c d b r i j l L o O ss ae AE oe OE aa AA { } $ & # % _ ensuremath textbackslash textendash"
    " textemdash textasciitilde textasciicircum textquoteleft textquoteright textquotedblleft textquotedblright"
    " textexclamdown textquestiondown textellipsis textsterling texteuro textcent textyen textsection textparagraph"
    " textdegree textcopyright textregistered texttrademark textbullet textdagger textperiodcentered textdiv"
    " textonehalf textonequarter textthreequarters textonesuperior texttwosuperior textthreesuperior textperthousand"
)
T1_LETTERS = _commands("k dh DH dj DJ ng NG th TH guillemotleft guillemotright quotedblbase quotesinglbase")
