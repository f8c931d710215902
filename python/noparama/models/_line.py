from noparama.models._base import Model


class Line(Model): ...
