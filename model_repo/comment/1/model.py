from feedwarden.engines.backend import Backend


class TritonPythonModel(Backend):
    spec = "feedwarden.models.comment.spec:COMMENT"
