# Triton with every model exported, for CPU and GPU alike. Build from the repository's root.
FROM nvcr.io/nvidia/tritonserver:26.10-py3

ARG HOME_FOLDER=/opt/feedwarden
ARG PACKAGES=$HOME_FOLDER/python
ENV FEEDWARDEN_CACHE=$HOME_FOLDER/cache \
    HF_HOME=$HOME_FOLDER/cache/hub \
    LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$HOME_FOLDER/cublas12/nvidia/cublas/lib

# onnxruntime-gpu takes the place of onnxruntime, and runs on the CPU too. CTranslate2 is built
# for CUDA 12 and this image has 13, so it gets a cuBLAS of its own.
# The Python backend embeds the system's interpreter and can ignore PYTHONPATH, so a .pth file
# puts our packages ahead of the image's.
RUN --mount=type=bind,target=/source \
    python3 -m pip install --no-cache-dir --target "$PACKAGES" --constraint /source/constraints.txt "/source[models]" \
 && rm -r "$PACKAGES"/onnxruntime "$PACKAGES"/onnxruntime-*.dist-info \
 && python3 -m pip install --no-cache-dir --target "$PACKAGES" --no-deps onnxruntime-gpu==1.32.0 \
 && python3 -m pip install --no-cache-dir --target "$HOME_FOLDER/cublas12" --no-deps "nvidia-cublas-cu12==12.*" \
 && site="$(python3 -c 'import site; print(site.getsitepackages()[0])')" \
 && echo "import sys; sys.path.insert(0, '$PACKAGES')" > "$site/feedwarden.pth" \
 && ln -s "$PACKAGES/feedwarden/model_repo" /models \
 && useradd --uid 10001 --create-home feedwarden \
 && install -d -o feedwarden "$FEEDWARDEN_CACHE"

USER 10001
RUN python3 -m feedwarden fetch --no-services --gpu --strict
ENV HF_HUB_OFFLINE=1

EXPOSE 8001 8002
HEALTHCHECK --start-period=5m CMD ["python3", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/v2/health/ready')"]
# A client looks up the servers again only when a connection ends, so ending them finds new ones.
CMD ["tritonserver", "--model-repository=/models", "--grpc-max-connection-age=60000", "--grpc-max-connection-age-grace=180000"]
