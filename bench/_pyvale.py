"""Times pyvale on FOLDER/frames.npy and leaves FOLDER/result.npz. Runs in its own environment."""

import sys
import time
from pathlib import Path

import numpy as np
from pyvale import dic


def main(folder: Path, method: str) -> None:
    reference, frame = np.load(folder / "frames.npy")
    specimen = np.zeros(reference.shape, bool)
    specimen[25:-25, 25:-25] = True
    start = time.process_time()
    dic.calculate_2d(
        reference,
        frame,
        specimen,
        seed=[size // 2 for size in reference.shape[::-1]],
        subset_size=31,
        subset_step=10,
        shape_function={"affine": "AFFINE", "quadratic": "QUAD"}[method],
        num_threads=1,
        output_basepath=folder,
        output_binary=True,
        print_level=0,
    )
    seconds = time.process_time() - start
    result = dic.import_2d(folder / "dic_results_*", ",", binary=True, print_level=0)
    np.savez(folder / "result.npz", u=result.u_px, v=result.v_px, seconds=seconds)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
