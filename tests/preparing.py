from deadpan.data import preparation
from deadpan.data.settings import DataSettings


def prepare(data, *, sources=(), auxiliaries=(), **settings):
    return preparation.prepare(DataSettings(data=data, source=sources, aux=auxiliaries, **settings))
