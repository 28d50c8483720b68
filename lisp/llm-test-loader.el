;;; llm-test-loader.el --- Build and load llm-test's module  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The Rust module is compiled on first use, and again when its source is
;; newer.  Its file name holds the version, because Emacs cannot unload one.

;;; Code:

(require 'seq)

(defconst llm-test-version "1.0.0"
  "The version of llm-test, which its module must share.")

(defconst llm-test--directory
  (file-name-directory (or load-file-name buffer-file-name))
  "The folder of llm-test's Lisp files and of its module.")

(eval-and-compile
  (defmacro llm-test--declare-module (&rest names)
    "Tell the compiler that the module defines the functions NAMES."
    `(progn ,@(mapcar (lambda (name) `(declare-function ,name "ext:llm-test-module" t t))
                      names))))

(llm-test--declare-module llm-test--module-version)

(defun llm-test--suffix ()
  "Return the suffix that Cargo gives a module on this system."
  (if (eq system-type 'darwin) ".dylib" ".so"))

(defun llm-test--source-directory ()
  "Return the folder that really holds llm-test.el, and `probe' beside it.
A package manager may have linked the Lisp files into `llm-test--directory'."
  (file-name-directory (file-truename (expand-file-name "llm-test.el" llm-test--directory))))

(defun llm-test--crate ()
  "Return the folder of the module's source, or nil if there is none."
  (let ((real (llm-test--source-directory)))
    (seq-find (lambda (folder) (file-exists-p (expand-file-name "src/lisp_api" folder)))
              (list real (file-name-directory (directory-file-name real))))))

(defun llm-test--stale-p (module crate)
  "Return non-nil if a source file in CRATE is newer than MODULE."
  (seq-some (lambda (file) (file-newer-than-file-p file module))
            (append (directory-files crate t "\\`Cargo\\.")
                    (directory-files-recursively (expand-file-name "src" crate)
                                                 "\\`[^.#].*[^~]\\'"))))

(defun llm-test--cargo ()
  "Return the file name of Cargo, or nil."
  (let ((exec-path (append exec-path (list (expand-file-name "~/.cargo/bin")))))
    (executable-find "cargo")))

(defun llm-test--build (module crate)
  "Compile the source in CRATE to the file MODULE."
  (cond
   ((not crate)
    (user-error "The source of llm-test's module is not beside %s; install the whole repository"
                llm-test--directory))
   ((not (llm-test--cargo))
    (user-error "Cannot compile llm-test's module: cargo is missing; \
install Rust from https://rustup.rs"))
   ((not (file-writable-p module))
    (user-error "Cannot compile llm-test's module: %s is not writable" llm-test--directory))
   ((not (or noninteractive
             (y-or-n-p "Compile llm-test's module now (a minute or two)? ")))
    (user-error "Without its module, llm-test cannot run")))
  (message "llm-test: compiling the module...")
  (let* ((default-directory crate)
         (target (expand-file-name (or (getenv "CARGO_TARGET_DIR") "target")))
         (output (get-buffer-create "*llm-test build*"))
         (fresh (format "%s.%d" module (emacs-pid))))
    (with-current-buffer output (erase-buffer))
    (unless noninteractive (display-buffer output))
    (unless (eq 0 (call-process (llm-test--cargo) nil output t "build" "--release" "--locked"
                                "--color" "never" "--target-dir" target))
      (when noninteractive
        (message "%s" (with-current-buffer output (buffer-string))))
      (user-error "Cargo could not compile llm-test's module; \
it needs Rust 1.88 and a C compiler"))
    (quit-windows-on output t)
    ;; Another Emacs may be running the old file, so it is not written over.
    (copy-file (expand-file-name (concat "release/libllm_test_module" (llm-test--suffix)) target)
               fresh t)
    (rename-file fresh module t))
  (message "llm-test: compiling the module...done"))

(defun llm-test--load-module ()
  "Load the module, after compiling it if it is missing or stale."
  (unless (featurep 'llm-test-module)
    (unless module-file-suffix
      (user-error "This Emacs was built without dynamic modules, which llm-test needs"))
    (let ((module (expand-file-name (concat "llm-test-module-" llm-test-version (llm-test--suffix))
                                    llm-test--directory))
          (crate (llm-test--crate)))
      (cond
       ((not (file-exists-p module)) (llm-test--build module crate))
       ((not (and crate (llm-test--stale-p module crate))))
       ((and (llm-test--cargo) (file-writable-p module)) (llm-test--build module crate))
       (t (message "llm-test: the module is older than its source, and cargo %s"
                   (if (llm-test--cargo) "cannot replace it" "is missing"))))
      (module-load module)))
  (unless (equal (llm-test--module-version) llm-test-version)
    (user-error "This Emacs has loaded llm-test's module %s, but its Lisp is %s; restart Emacs"
                (llm-test--module-version) llm-test-version)))

(provide 'llm-test-loader)
;;; llm-test-loader.el ends here
