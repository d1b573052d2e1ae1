//! HIP, CUDA and OpenCL C, from recognising the language to the report.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    wavefit_fuzz::read(text, None).iter().for_each(wavefit_fuzz::report);
});
