tensorproof_part(tensorproof_core FOLDERS core USES mpfr PRIVATELY xtensor Boost::headers)
tensorproof_part(tensorproof_reference FOLDERS . kernels kernels/* dialects dialects/*
                 USES tensorproof_core PRIVATELY xtensor)
