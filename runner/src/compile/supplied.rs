//! The headers that wavefit supplies, so that what its own front end reads also compiles.

/// One of wavefit's headers, and the well-known names under which a program may ask for it.
pub struct Header {
    pub name: &'static str,
    pub text: &'static str,
    /// Separated by white space.
    pub aliases: &'static str,
}

pub static STANDARD: Header = Header {
    name: "wavefit/standard.h",
    text: include_str!("../../headers/standard.h"),
    aliases: "algorithm array assert.h atomic cassert cfloat chrono climits cmath cstddef cstdint cstdio cstdlib \
        cstring ctime float.h fstream functional inttypes.h iomanip iostream limits limits.h map math.h memory numeric \
        random sstream stdbool.h stddef.h stdexcept stdint.h stdio.h stdlib.h string string.h sys/time.h time.h tuple \
        type_traits unistd.h utility vector",
};

pub static TRANSLATOR: Header =
    Header { name: "native_rt.h", text: include_str!("../../headers/native_rt.h"), aliases: "" };

pub static CUDA_ON_HIP: Header = Header {
    name: "wavefit/cuda_on_hip.h",
    text: include_str!("../../headers/cuda_on_hip.h"),
    aliases: "cooperative_groups.h cuda.h cuda_bf16.h cuda_fp16.h cuda_runtime.h cuda_runtime_api.h \
        device_functions.h device_launch_parameters.h math_constants.h vector_functions.h vector_types.h",
};

pub static HIP_ON_CUDA: Header = Header {
    name: "wavefit/hip_on_cuda.h",
    text: include_str!("../../headers/hip_on_cuda.h"),
    aliases: "hip/hip_runtime.h hip/hip_runtime_api.h hip/hip_vector_types.h",
};

pub static HALF_ON_CUDA: Header =
    Header { name: "wavefit/half.h", text: "#include <cuda_fp16.h>\n", aliases: "hip/hip_fp16.h" };

/// What hiprtc declares before any program.
pub static IN_HIPRTC: Header = Header {
    name: "wavefit/in_hiprtc.h",
    text: "",
    aliases: "hip/device_functions.h hip/hip_bfloat16.h hip/hip_common.h hip/hip_cooperative_groups.h hip/hip_fp16.h \
        hip/hip_runtime.h hip/hip_runtime_api.h hip/hip_vector_types.h hip/math_functions.h",
};

/// What NVRTC declares before any program.
pub static IN_NVRTC: Header = Header {
    name: "wavefit/in_nvrtc.h",
    text: "",
    aliases: "cuda.h cuda_runtime.h cuda_runtime_api.h device_functions.h device_launch_parameters.h",
};

impl Header {
    /// Whether it seems to declare `name`. A wrong yes costs one more compile that fails.
    pub fn declares(&self, name: &str) -> bool {
        let forms = [("#define ", " "), ("#define ", "("), (" ", "("), ("using ", " ="), ("::", ","), ("::", ";")];
        let types = [("struct ", " "), ("struct ", ";"), ("namespace ", " ")];
        forms.iter().chain(&types).any(|(before, after)| self.text.contains(&format!("{before}{name}{after}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_knows_its_names() {
        assert!(["tex_fetch", "AS4", "f4"].iter().all(|name| TRANSLATOR.declares(name)));
        assert!(["FLT_MAX", "uint8_t", "sqrt", "numeric_limits"].iter().all(|name| STANDARD.declares(name)));
        assert!(["x", "object", "fetch"].iter().all(|name| !TRANSLATOR.declares(name)));
    }
}
