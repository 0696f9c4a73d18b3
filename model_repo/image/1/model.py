from feedwarden.engines.backend import Backend


class TritonPythonModel(Backend):
    spec = "feedwarden.models.image.spec:IMAGE"
