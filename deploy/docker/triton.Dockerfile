# Triton with every model exported, for CPU and GPU alike. Build from the repository's root.
FROM nvcr.io/nvidia/tritonserver:26.10-py3

ARG HOME_FOLDER=/opt/feedwarden
# The Python backend embeds the system's interpreter, which finds our packages by PYTHONPATH.
ENV PYTHONPATH=$HOME_FOLDER/python \
    FEEDWARDEN_CACHE=$HOME_FOLDER/cache \
    HF_HOME=$HOME_FOLDER/cache/hub \
    LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$HOME_FOLDER/cublas12/nvidia/cublas/lib

# onnxruntime-gpu takes the place of onnxruntime, and runs on the CPU too. CTranslate2 is built
# for CUDA 12 and this image has 13, so it gets a cuBLAS of its own.
RUN --mount=type=bind,target=/source \
    python3 -m pip install --no-cache-dir --target "$PYTHONPATH" --constraint /source/constraints.txt "/source[models]" \
 && rm -r "$PYTHONPATH"/onnxruntime "$PYTHONPATH"/onnxruntime-*.dist-info \
 && python3 -m pip install --no-cache-dir --target "$PYTHONPATH" --no-deps onnxruntime-gpu==1.32.0 \
 && python3 -m pip install --no-cache-dir --target "$HOME_FOLDER/cublas12" --no-deps "nvidia-cublas-cu12==12.*" \
 && ln -s "$PYTHONPATH/feedwarden/model_repo" /models \
 && useradd --uid 10001 --create-home feedwarden \
 && install -d -o feedwarden "$FEEDWARDEN_CACHE"

USER 10001
RUN python3 -m feedwarden fetch --no-services --gpu --strict
ENV HF_HUB_OFFLINE=1

EXPOSE 8001 8002
HEALTHCHECK --start-period=5m CMD ["python3", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/v2/health/ready')"]
# A client looks up the servers again only when a connection ends, so ending them finds new ones.
CMD ["tritonserver", "--model-repository=/models", "--grpc-max-connection-age=60000", "--grpc-max-connection-age-grace=180000"]
