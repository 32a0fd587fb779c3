"""Every corpus, with its credit and terms. `pins.tsv` holds the commit and hash of each file."""

import difflib

from deadpan.data.corpora import conversations, ordinary, pan, readers, saudi
from deadpan.data.corpora.corpus import Corpus
from deadpan.errors import DeadpanError

_SEMEVAL_TERMS = "CC BY-NC-SA 4.0, for academic use"

_ENGLISH = [
    Corpus(
        name="semeval18",
        language="English",
        roles=("target",),
        about="SemEval-2018 task 3: tweets labelled by annotators. The task `kind` is task B.",
        credit="Van Hee et al. 2018",
        terms=_SEMEVAL_TERMS,
        splits=("train", "test"),
        tasks=("sarcasm", "kind"),
        reader=readers.semeval18,
        published_reader=readers.semeval18_as_published,
    ),
    Corpus(
        name="isarcasmeval",
        language="English",
        roles=("target",),
        about="Texts labelled by their authors. The task `rephrased` adds each one's literal version.",
        credit="Abu Farha et al. 2022",
        terms="MIT",
        splits=("train", "test"),
        tasks=("sarcasm", "rephrased"),
        reader=readers.isarcasmeval,
    ),
    Corpus(
        name="ghosh",
        language="English",
        roles=("source",),
        about="Raw tweets, labelled by their hashtags.",
        credit="Ghosh & Veale 2016",
        terms="LGPL-3.0 (the repository's licence)",
        splits=("train", "test"),
        reader=readers.ghosh,
    ),
    Corpus(
        name="ptacek",
        language="English",
        roles=("source",),
        about="Raw tweets, labelled by their hashtags.",
        credit="Ptáček et al. 2014",
        terms="none stated",
        splits=("train",),
        reader=readers.ptacek,
        published_reader=readers.ptacek_as_published,
        how_to_get="Ask its authors, Ptáček, Habernal and Hong, for the tweets. Save them in the corpus's "
        "folder as ptacek_data_test.csv, with the columns text and sarcasm_label (0 or 1).",
    ),
    Corpus(
        name="loant-semeval18",
        language="English",
        roles=("target",),
        about="SemEval-2018 task 3A as the LOANT paper used it, normalised by ekphrasis.",
        credit="Van Hee et al. 2018; prepared by Guo et al. 2021",
        terms=_SEMEVAL_TERMS,
        splits=("train", "dev", "test"),
        reader=readers.loant,
    ),
    Corpus(
        name="loant-isarcasm",
        language="English",
        roles=("target",),
        about="iSarcasm: tweets labelled by their authors, normalised by ekphrasis.",
        credit="Oprea & Magdy 2020; prepared by Guo et al. 2021",
        terms="MIT (the LOANT repository's licence)",
        splits=("train", "dev", "test"),
        reader=readers.loant,
    ),
    Corpus(
        name="loant-ghosh",
        language="English",
        roles=("source",),
        about="Tweets labelled by their hashtags, normalised by ekphrasis.",
        credit="Ghosh & Veale 2016; prepared by Guo et al. 2021",
        terms="MIT (the LOANT repository's licence)",
        splits=("train", "dev", "test"),
        reader=readers.loant,
    ),
    Corpus(
        name="loant-ptacek",
        language="English",
        roles=("source",),
        about="Tweets labelled by their hashtags, normalised by ekphrasis. Dev and test serve as the "
        "training split unless you add train.csv (data/Ptacek/train.csv in the LOANT repository).",
        credit="Ptáček et al. 2014; prepared by Guo et al. 2021",
        terms="MIT (the LOANT repository's licence); the owners' terms are unchecked",
        splits=("train", "dev", "test"),
        reader=readers.loant,
        optional_train_file="train.csv",
    ),
    Corpus(
        name="figlang-twitter",
        language="English",
        roles=("target",),
        about="FigLang 2020: replies with their conversations, labelled by their hashtags. Other hashtags "
        "and links mark the literal ones, and the task `untagged` removes them.",
        credit="Ghosh, Vajpayee & Muresan 2020",
        terms="none stated",
        splits=("train", "test"),
        tasks=("sarcasm", "untagged"),
        has_context=True,
        reader=conversations.figlang,
        published_reader=conversations.figlang_as_published,
    ),
    Corpus(
        name="figlang-reddit",
        language="English",
        roles=("target",),
        about="FigLang 2020: replies with the turn before, labelled by their authors' /s. The task "
        "`threads` has every turn, although their number gives the label away.",
        credit="Ghosh, Vajpayee & Muresan 2020, from Khodak et al. 2018",
        terms="none stated",
        splits=("train", "test"),
        tasks=("sarcasm", "threads"),
        has_context=True,
        reader=conversations.figlang_reddit,
        published_reader=conversations.figlang_as_published,
    ),
    Corpus(
        name="csc",
        language="English",
        roles=("target",),
        about="Replies to situations, rated by their speakers and others. The splits are Deadpan's, "
        "by situation.",
        credit="Jang & Frassinelli 2024; as released for LeWiDi 2025",
        terms="MIT",
        splits=("train", "dev", "test"),
        has_context=True,
        reader=conversations.csc,
        published_reader=conversations.csc_as_published,
        published_whole=True,
    ),
    Corpus(
        name="goemotions",
        language="English",
        roles=("auxiliary",),
        about="Reddit comments labelled by annotators: those with one emotion of 27, or none. "
        "The task `sarcasm` has every comment, presumed literal.",
        credit="Demszky et al. 2020",
        terms="Apache-2.0",
        splits=("train", "dev", "test"),
        tasks=("emotion", "sarcasm"),
        reader=ordinary.goemotions,
        published_reader=ordinary.goemotions_as_published,
    ),
    Corpus(
        name="tweeteval-sentiment",
        language="English",
        roles=("auxiliary",),
        about="TweetEval's tweets, labelled by annotators for sentiment. Its validation file trains. "
        "The task `sarcasm` presumes every tweet literal.",
        credit="Rosenthal et al. 2017; Barbieri et al. 2020",
        terms="none beyond Twitter's",
        splits=("train", "test"),
        tasks=("sentiment", "sarcasm"),
        reader=ordinary.tweeteval,
        published_reader=ordinary.tweeteval_as_published,
    ),
]

_ARABIC = [
    Corpus(
        name="idat",
        language="Arabic",
        roles=("target",),
        about="IDAT's official training set, labelled by hashtags and annotators. The splits are Deadpan's.",
        credit="Ghanem et al. 2019",
        terms="on request",
        splits=("train", "dev", "test"),
        reader=readers.idat,
        published_reader=readers.idat_as_published,
        published_whole=True,
        how_to_get="Ask the organisers of IDAT at FIRE 2019, Ghanem et al. Save it in the corpus's folder as "
        "training.csv: id, text and label (0 or 1), separated by tabs, with no header.",
    ),
    Corpus(
        name="arsarcasm-v2",
        language="Arabic",
        roles=("target", "auxiliary"),
        about="Tweets labelled by annotators for sarcasm, sentiment and dialect.",
        credit="Abu Farha et al. 2021",
        terms="MIT",
        splits=("train", "test"),
        tasks=("sarcasm", "sentiment", "dialect"),
        reader=readers.arsarcasm,
        published_reader=readers.arsarcasm_as_published,
    ),
    Corpus(
        name="isarcasmeval-ar",
        language="Arabic",
        roles=("target", "auxiliary"),
        about="Texts labelled by their authors. The task `rephrased` adds each one's literal version.",
        credit="Abu Farha et al. 2022",
        terms="MIT",
        splits=("train", "test"),
        tasks=("sarcasm", "rephrased", "dialect"),
        reader=readers.isarcasmeval,
        folder_name="isarcasmeval",
    ),
    Corpus(
        name="saudi-irony",
        language="Arabic",
        roles=("target",),
        about="Tweets found by key words and labelled by annotators. In the task `balanced`, the key words "
        "no longer predict the label. The splits are Deadpan's.",
        credit="AlMazrua et al. 2022",
        terms="CC BY 4.0",
        splits=("train", "dev", "test"),
        tasks=("sarcasm", "balanced"),
        reader=saudi.read,
        published_reader=saudi.as_published,
        published_whole=True,
    ),
    Corpus(
        name="arabic-sentiment",
        language="Arabic",
        roles=("auxiliary",),
        about="Tweets labelled positive or negative by their emoji, which Deadpan removes.",
        credit="Motaz Saad",
        terms="Apache-2.0",
        splits=("train", "test"),
        tasks=("sentiment",),
        reader=readers.arabic_sentiment,
        published_reader=readers.arabic_sentiment_as_published,
    ),
    Corpus(
        name="arabic-emotion",
        language="Arabic",
        roles=("auxiliary",),
        about="Tweets labelled by annotators with one of seven emotions or none. Stands in for LAMA+DINA.",
        credit="Al-Khatib & El-Beltagy 2017",
        terms="none stated",
        splits=("train",),
        tasks=("emotion",),
        reader=readers.arabic_emotion,
    ),
    Corpus(
        name="pan17-arabic",
        language="Arabic",
        roles=("auxiliary", "pre-training"),
        about="Tweets labelled from their authors' profiles, split by author. Stands in for APDA. "
        "The task `age` needs a truth.txt that gives ages, as APDA's does.",
        credit="Rangel et al. 2017",
        terms="research use",
        splits=("train", "dev", "test"),
        tasks=("gender", "variety", "age"),
        reader=pan.read,
        how_to_get="Ask PAN (pan.webis.de) for the 2017 author-profiling training set. Put its ar/ folder, "
        "or that folder zipped as ar.zip, in the corpus's folder.",
    ),
    Corpus(
        name="qadi",
        language="Arabic",
        roles=("auxiliary",),
        about="QADI's test set: tweets in 19 varieties, labelled from their authors' profiles.",
        credit="Abdelali et al. 2021",
        terms="none stated",
        splits=("train",),
        tasks=("dialect",),
        reader=readers.qadi,
        published_reader=readers.qadi_as_published,
    ),
]

CORPORA = {corpus.name: corpus for corpus in _ENGLISH + _ARABIC}


def find_corpus(name: str) -> Corpus:
    if name.lower() in CORPORA:
        return CORPORA[name.lower()]
    near = difflib.get_close_matches(name.lower(), CORPORA, n=2)
    advice = f"Did you mean {' or '.join(near)}?" if near else "`deadpan data list` shows the corpora."
    raise DeadpanError(f"There is no corpus named {name!r}. {advice}")
