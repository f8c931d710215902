from noparama.models._base import Model


class Template(Model): ...
