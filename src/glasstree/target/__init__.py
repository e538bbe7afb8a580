"""What the rules imitate. Other packages ask the `Target`, and never ask which kind it is."""

from glasstree.target.classes import Classes

Target = Classes
