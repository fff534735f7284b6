from skimreel.cli.main import skimreel

skimreel()
