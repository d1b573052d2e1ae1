//! The lessons: each starts unsolved, its solution passes, and cheating does not.

use wavefit_core::course::Task;
use wavefit_core::workspace::File;

use crate::support::cases;

fn lessons() -> Vec<Task> {
    cases("../www/lessons", "lesson")
        .iter()
        .map(|path| Task::parse(&std::fs::read_to_string(path).unwrap()).unwrap())
        .collect()
}

fn attempt(task: &Task, text: &str) -> [File; 1] {
    [File::new(&task.file.name, text)]
}

#[test]
fn each_lesson_starts_unsolved_and_can_be_solved() {
    for task in lessons() {
        assert!(!task.paragraphs().concat().contains('{'), "{}: {:?}", task.title, task.paragraphs());
        assert!(!task.judge(&attempt(&task, &task.file.text), None).passed, "{}", task.title);
        match &task.solution {
            Some(solution) => {
                let judgement = task.judge(&attempt(&task, solution), None);
                assert!(judgement.passed, "{}: {judgement:?}", task.title);
            }
            None => assert_eq!((0..12).filter(|&answer| task.judge(&[], Some(answer)).passed).collect::<Vec<_>>(), [4]),
        }
    }
}

#[test]
fn deleting_the_computation_meets_the_figures_and_fails() {
    let task = &lessons()[0];
    let judgement = task.judge(&attempt(task, &task.file.text.replace("weight[k] * x", "weight[k]")), None);
    assert_eq!(judgement.criteria.iter().map(|it| it.met).collect::<Vec<_>>(), [true, false], "{judgement:?}");
    assert!(!task.judge(&attempt(task, ""), None).passed);
}
