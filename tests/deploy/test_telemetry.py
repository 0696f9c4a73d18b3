import sys


def test_onnx_runtime_keeps_no_device_id_or_events_to_upload(output_of, tmp_path):
    output_of(sys.executable, "-c", "import feedwarden.models.runtime", env={"HOME": str(tmp_path)})
    assert list(tmp_path.iterdir()) == []
