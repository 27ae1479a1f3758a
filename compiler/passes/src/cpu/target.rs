//! What the CPU passes need to know of a processor.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Architecture {
    X86_64,
    AArch64,
}

/// A family of vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Simd {
    Sse,
    /// With FMA and F16C.
    Avx2,
    Avx512,
    Neon,
}

#[rustfmt::skip]
const PROCESSORS: &[(Simd, &[&str])] = &[
    (Simd::Sse, &["x86-64", "x86-64-v2"]),
    (Simd::Avx2, &["x86-64-v3", "haswell", "broadwell", "skylake", "alderlake", "raptorlake", "meteorlake", "arrowlake",
        "sierraforest", "znver1", "znver2", "znver3"]),
    (Simd::Avx512, &["x86-64-v4", "skylake-avx512", "cascadelake", "cooperlake", "icelake-client", "icelake-server",
        "tigerlake", "sapphirerapids", "emeraldrapids", "graniterapids", "znver4", "znver5"]),
    (Simd::Neon, &["generic", "cortex-a53", "cortex-a55", "cortex-a57", "cortex-a72", "cortex-a76", "cortex-a78",
        "cortex-x1", "neoverse-n1", "neoverse-n2", "neoverse-v1", "neoverse-v2", "ampere1", "apple-m1", "apple-m2"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// LLVM's name; `None` for the processor that rilm runs on.
    pub cpu: Option<&'static str>,
    simd: Simd,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UnknownTarget(String);

impl Default for Target {
    /// The host.
    fn default() -> Target {
        Target { cpu: None, simd: host_simd() }
    }
}

#[cfg(target_arch = "x86_64")]
fn host_simd() -> Simd {
    use std::arch::is_x86_feature_detected as has;
    match has!("avx2") && has!("fma") && has!("f16c") {
        true if has!("avx512bw") && has!("avx512vl") => Simd::Avx512,
        true => Simd::Avx2,
        false => Simd::Sse,
    }
}

#[cfg(target_arch = "aarch64")]
fn host_simd() -> Simd {
    Simd::Neon
}

impl Target {
    /// Without a processor, this is the host if the triple allows, and else the oldest processor of the triple.
    pub fn new(triple: Option<&str>, cpu: Option<&str>) -> Result<Target, UnknownTarget> {
        let wanted = triple.map(architecture_of).transpose()?;
        let fits = |target: &Target| wanted.is_none_or(|wanted| wanted == target.architecture());
        let all = PROCESSORS
            .iter()
            .flat_map(|&(simd, names)| names.iter().map(move |&name| Target { cpu: Some(name), simd }));
        let mut known = std::iter::once(Target::default()).chain(all).filter(fits);
        let name = |target: &Target| target.cpu.unwrap_or("native");
        let names: Vec<_> = known.clone().map(|target| name(&target)).collect();
        known.find(|target| cpu.is_none_or(|cpu| cpu == name(target))).ok_or_else(|| {
            UnknownTarget(format!(
                "unknown processor '{}'; choose one of {}",
                cpu.unwrap_or_default(),
                names.join(", ")
            ))
        })
    }

    pub fn architecture(&self) -> Architecture {
        if self.simd == Simd::Neon { Architecture::AArch64 } else { Architecture::X86_64 }
    }

    pub fn converts_f16(&self) -> bool {
        self.simd != Simd::Sse
    }

    pub fn has_fma(&self) -> bool {
        self.simd != Simd::Sse
    }

    pub fn vector_bytes(&self) -> i64 {
        match self.simd {
            Simd::Sse | Simd::Neon => 16,
            Simd::Avx2 => 32,
            Simd::Avx512 => 64,
        }
    }

    pub(super) fn registers(&self) -> i64 {
        if matches!(self.simd, Simd::Sse | Simd::Avx2) { 16 } else { 32 }
    }

    /// Whether there are masked loads and stores for elements of this size.
    pub(super) fn masks(&self, element_bytes: i64) -> bool {
        self.simd == Simd::Avx512 || (self.simd == Simd::Avx2 && element_bytes >= 4)
    }
}

fn architecture_of(triple: &str) -> Result<Architecture, UnknownTarget> {
    match triple.split_once('-').unwrap_or((triple, "linux")) {
        ("x86_64", system) if system.contains("linux") => Ok(Architecture::X86_64),
        ("aarch64", system) if system.contains("linux") => Ok(Architecture::AArch64),
        _ => Err(UnknownTarget(format!("unknown triple '{triple}'; choose x86_64-linux-gnu or aarch64-linux-gnu"))),
    }
}
