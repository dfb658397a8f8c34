import subprocess
import sys

import pytest

from odor_pipeline_tests.support import ROOT


@pytest.mark.slow
def test_the_quick_version_of_the_fault_script():
    done = subprocess.run([sys.executable, ROOT / "scripts" / "faults.py", "--quick"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("passed") == 5
