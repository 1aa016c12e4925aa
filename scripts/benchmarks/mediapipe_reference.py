"""The mediapipe package's side of bench_vision.py, which runs it in an environment of its own.

Reads {"photos": [files], "clips": {name: [[files]]}} from one file and writes results to another.
"""

import json
import math
import sys
import time
from pathlib import Path

import cv2
from mediapipe.python.solutions.face_detection import FaceDetection
from mediapipe.python.solutions.face_mesh import FaceMesh
from mediapipe.python.solutions.hands import Hands

cv2.setNumThreads(1)


def read(file):
    return cv2.cvtColor(cv2.imread(file), cv2.COLOR_BGR2RGB)


def crop(face, width, height):
    """The centre, side and angle of the square that FaceMesh cuts out for a detection."""
    box = face.location_data.relative_bounding_box
    right, left, *_ = face.location_data.relative_keypoints
    return (
        (box.xmin + box.width / 2) * width,
        (box.ymin + box.height / 2) * height,
        1.5 * max(box.width * width, box.height * height),
        math.atan2((left.y - right.y) * height, (left.x - right.x) * width),
    )


def landmarks(files):
    detector = FaceDetection(model_selection=1, min_detection_confidence=0.6)
    near = FaceDetection(model_selection=0, min_detection_confidence=0.5)  # As FaceMesh runs it.
    mesh = FaceMesh(static_image_mode=True, max_num_faces=4)
    hands = Hands(static_image_mode=True, max_num_hands=2, model_complexity=0)
    for picture in map(read, files):
        height, width = picture.shape[:2]

        def pixels(found, width=width, height=height):
            return [[(p.x * width, p.y * height) for p in one.landmark] for one in found or ()]

        detections = detector.process(picture).detections or ()
        boxes = [detection.location_data.relative_bounding_box for detection in detections]
        yield {
            "boxes": [
                [
                    (b.xmin * width, b.ymin * height),
                    ((b.xmin + b.width) * width, (b.ymin + b.height) * height),
                ]
                for b in boxes
            ],
            "crops": [crop(face, width, height) for face in near.process(picture).detections or ()],
            "meshes": pixels(mesh.process(picture).multi_face_landmarks),
            "hands": pixels(hands.process(picture).multi_hand_landmarks),
        }


def cpu_s(files):
    with FaceMesh(max_num_faces=4) as mesh, Hands(max_num_hands=2, model_complexity=0) as hands:
        mesh.process(read(files[0]))  # The first frame loads the models.
        hands.process(read(files[0]))
        start_s = time.process_time()
        for picture in map(read, files):
            mesh.process(picture)
            hands.process(picture)
        return time.process_time() - start_s


if __name__ == "__main__":
    task = json.loads(Path(sys.argv[1]).read_text())
    costs = {name: sum(map(cpu_s, clips)) for name, clips in task["clips"].items()}
    Path(sys.argv[2]).write_text(
        json.dumps({"photos": [*landmarks(task["photos"])], "cpu_s": costs})
    )
