//! What the compiler and the launch would be told.

use wavefit_component::component;
use wavefit_core::options::{Language, Options, ShaderStage};
use wavefit_core::target::Target;
use wavefit_core::workspace::{Taken, read_compile_line};
use yew::prelude::*;

use super::{Group, Tab};
use crate::page::{Page, use_page};
use crate::subject::use_subject;
use crate::widgets::{
    self, Field, accept_any, accept_parsed, checked_field, command_field, field_grid, join, labelled, menu,
    number_field, say, section,
};
use crate::words::{sentence, shell_line};

pub const TAB: Tab = Tab {
    id: "options",
    title: "Options",
    group: Group::Tune,
    applies: |_| true,
    view: || html!(<OptionsTab />),
    queries: &[],
};

const LANGUAGES: [(Option<Language>, &str); 9] = [
    (None, "Recognise from the text"),
    (Some(Language::Hip), "HIP"),
    (Some(Language::Cuda), "CUDA"),
    (Some(Language::OpenCl), "OpenCL C"),
    (Some(Language::Glsl), "GLSL"),
    (Some(Language::Hlsl), "HLSL"),
    (Some(Language::Llvm), "LLVM IR"),
    (Some(Language::Ptx), "PTX"),
    (Some(Language::Amdgcn), "AMDGCN assembly"),
];

const STAGES: [(Option<ShaderStage>, &str); 4] = [
    (None, "Recognise from the text"),
    (Some(ShaderStage::Compute), "Compute"),
    (Some(ShaderStage::Fragment), "Fragment"),
    (Some(ShaderStage::Vertex), "Vertex"),
];

#[component]
fn OptionsTab() -> Html {
    let (page, subject) = (use_page(), use_subject());
    let misnamed = subject.overview.as_ref().and_then(|overview| overview.misnamed.as_deref());
    let launch = section("Launch", "What the kernel’s caller decides.", launch(&page, subject.target()));
    if subject.overview.as_ref().is_some_and(|overview| !overview.has_code()) {
        return launch;
    }
    let is_shader = subject.overview.as_ref().is_some_and(|overview| overview.language.is_shader());
    join(vec![
        html!(<CompileLine />),
        section("Source", "How the text is read.", source(&page, misnamed, is_shader)),
        launch,
        section("Arithmetic", "These change the instructions that the compiler may use.", arithmetic(&page)),
    ])
}

fn setter<T: 'static>(page: &Page, part: fn(&mut Options) -> &mut T) -> Callback<T> {
    page.on(move |state, value| state.change_options(|options| *part(options) = value))
}

/// A list, written as words of a shell command. `check` says what is wrong with a word.
fn list_field(
    page: &Page,
    placeholder: &'static str,
    part: fn(&mut Options) -> &mut Vec<String>,
    check: impl Fn(&str) -> Result<(), String> + 'static,
) -> Html {
    let parse = move |text: &str| {
        let words = shlex::split(text).ok_or("A quote is not closed.")?;
        words.iter().try_for_each(|word| check(word)).map(|()| words)
    };
    let value = shell_line(part(&mut page.workspace.options.clone()));
    checked_field(&value, placeholder, accept_parsed(parse, setter(page, part)))
}

fn check_define(define: &str) -> Result<(), String> {
    let name = define.split(['=', '(']).next().unwrap_or_default();
    let is_name =
        name.starts_with(|it: char| !it.is_numeric()) && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    match define.strip_prefix("-D") {
        Some(_) => Err("Leave out the `-D`.".to_owned()),
        None if is_name => Ok(()),
        None => Err(format!("`{define}` does not start with a macro’s name.")),
    }
}

fn source(page: &Page, misnamed: Option<&str>, is_shader: bool) -> Html {
    let options = &page.workspace.options;
    let chosen = LANGUAGES.iter().position(|(language, _)| *language == options.language).unwrap_or(0);
    let on_language = setter(page, |it| &mut it.language).reform(|index: usize| LANGUAGES[index].0);
    let language = menu("Language", chosen, LANGUAGES.map(|(_, name)| name.to_owned()).to_vec(), on_language);
    let on_kernel =
        setter(page, |it| &mut it.kernel).reform(|name: String| Some(name).filter(|it| !it.trim().is_empty()));
    let (value, fault) = (options.kernel.clone().unwrap_or_default(), misnamed.map(sentence));
    let kernel = html! { <Field {value} {fault} placeholder="gemm<float, 8>" accept={accept_any(on_kernel)} /> };
    let mut fields = vec![
        labelled(
            "Defines",
            "As after `-D`, with spaces between",
            list_field(page, "TILE=16 USE_HALF", |it| &mut it.defines, check_define),
        ),
        labelled("Kernel", "One kernel, with its template arguments", kernel),
        labelled("Language", "", language),
        labelled(
            "Header folders",
            "As after `-I`. Needed only where open files share a name",
            list_field(page, "include", |it| &mut it.include_dirs, |_| Ok(())),
        ),
        labelled("Read first", "As after `-include`", list_field(page, "config.h", |it| &mut it.includes, |_| Ok(()))),
    ];
    if is_shader {
        let chosen = STAGES.iter().position(|(stage, _)| *stage == options.stage).unwrap_or(0);
        let on_stage = setter(page, |it| &mut it.stage).reform(|index: usize| STAGES[index].0);
        fields.push(labelled(
            "Stage",
            "",
            menu("Stage", chosen, STAGES.map(|(_, name)| name.to_owned()).to_vec(), on_stage),
        ));
    }
    field_grid(false, fields)
}

fn switch(page: &Page, label: &str, meaning: &str, part: fn(&mut Options) -> &mut bool) -> Html {
    widgets::switch(label, meaning, *part(&mut page.workspace.options.clone()), setter(page, part))
}

fn launch(page: &Page, target: Target) -> Html {
    let options = &page.workspace.options;
    let workgroup = number_field(
        options.workgroup,
        1..=Target::MAX_WORKGROUP,
        "from the kernel",
        setter(page, |it| &mut it.workgroup),
    );
    let lds = number_field(options.dynamic_lds, 0..=u32::MAX, "none", setter(page, |it| &mut it.dynamic_lds));
    let mut fields = vec![
        labelled(&say(target, "Workgroup size"), &say(target, "Threads that are launched together"), workgroup),
        labelled(&say(target, "Dynamic LDS"), "Bytes that the launch adds, as for `extern __shared__`", lds),
    ];
    if target.gpu.has_modes {
        fields.push(switch(page, "CU mode", "A workgroup stays on one compute unit", |it| &mut it.cu_mode));
    }
    if target.gpu.xe.is_some_and(|xe| xe.has_large_grf) {
        fields.push(switch(page, "Large GRF", "A thread has 256 GRFs, and half as many fit", |it| &mut it.large_grf));
    }
    field_grid(false, fields)
}

fn arithmetic(page: &Page) -> Html {
    let switches = vec![
        switch(page, "Fast maths", "As with `-ffast-math`", |it| &mut it.fast_math),
        switch(page, "No contraction", "Never fuse a multiply with an add", |it| &mut it.no_contraction),
        switch(page, "Flush denormals", "Treat the tiniest floats as zero", |it| &mut it.flush_denormals),
    ];
    field_grid(false, switches)
}

#[component]
fn CompileLine() -> Html {
    let (page, said) = (use_page(), use_state(String::new));
    let say = said.setter();
    let accept = Callback::from(move |line: String| {
        let mut options = page.latest().workspace.options.clone();
        say.set(String::new());
        let Taken { understood, passed_over } = read_compile_line(&line, &mut options).map_err(|why| sentence(&why))?;
        let list = |start, flags: Vec<String>| (!flags.is_empty()).then(|| format!("{start} `{}`. ", flags.join(" ")));
        let took =
            list("Took", understood).unwrap_or_else(|| "That command has no flag that sets these options. ".to_owned());
        say.set(took + &list("Passed over, as wavefit does not know or model them:", passed_over).unwrap_or_default());
        page.update(|state| state.workspace_mut().set_options(options));
        Ok(())
    });
    let example = "hipcc --offload-arch=gfx90a -DTILE=16 -ffast-math kernel.hip";
    let content = html! {
        <>
            { command_field("Compile command", "", example, accept) }
            <p class="fine-print" role="status">{ widgets::prose(&said) }</p>
        </>
    };
    section("Your compile command", "Paste it and press Enter to fill in the GPU and the options below.", content)
}
