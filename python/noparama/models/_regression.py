from noparama.models._base import Model


class Regression(Model): ...
